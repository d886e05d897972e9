import fc from "fast-check";
import { expect, test } from "vitest";
import { findSecrets, hideCredentials } from "./credentials.ts";

const PLACES = [
  "postgres://me:§@host/db",
  "https://§@host/",
  "http://host/?page=2&token=§",
  "http://host/#access_token=§",
  "curl -H 'Authorization: Bearer  §' host",
  "curl -H 'Authorization: OAuth §' host",
  "https://me:word@host/?token=@§",
  "curl -sH 'X-Api-Key: §' host",
  "curl -H 'Cookie: theme=dark; sid=§' host",
  "curl -fsSu me:§ host",
  "curl \\\n  -u me:§ host",
  "curl -u 'me:two §' host",
  '{"Authorization": "Bearer §"}',
  "PGPASSWORD=§ psql",
  "export API_TOKEN='§'; run",
  "mysql --password=§ db",
  "mysql --password § db",
  "gh --token=§ api",
  "host=db password=§ user=me",
  '{"user": "me", "dbPassword": "§"}',
  'msg="{\\"password\\":\\"§\\"}"',
  "http://host/?apiKey=§",
  "code: http://host/?access_token=§",
];

test.each(PLACES)("a secret in %j is found and hidden", (place) => {
  const middle = fc.string({ unit: fc.constantFrom(..."aZ09-_.~%+=!") });
  const hidden = fc.property(middle, (some) => {
    const text = place.replace("§", `QQ${some}QQ`);
    expect(findSecrets(text).join()).toContain(`QQ${some}QQ`);
    expect(hideCredentials(text)).not.toContain("QQ");
    expect(findSecrets(hideCredentials(text))).toEqual([]);
  });
  fc.assert(hidden, { seed: 1, numRuns: 30 });
});

test.each([..."/?#'@:"])("a URL's password is hidden though its %s is not escaped", (mark) => {
  expect(hideCredentials(`redis://me:top${mark}secret@host/0`)).toBe("redis://***@host/0");
});

test.each([
  "http://host:8080/@me",
  "http://[::1]:8080/@me",
  "http://host:$PORT/@me",
  "http://host:{port}/@me",
  'curl -H "Authorization: Bearer  $TOKEN" host',
  'curl -H "Cookie: a=$A; b=$B" host',
  'curl -su "me:$PASSWORD" host',
  "curl host\nsort -u a:b",
  "http://host/?keyword=error&projectKey=OPERATIONS&sort_key=created_at&author=somebody&passed=yesterday",
  'PGPASSWORD="$DB_PASSWORD" psql --no-password db',
  "docker login --password-stdin --token-file=/run/token",
  "kubectl create --secret registry",
  "Invalid password: incorrect; token: expired; token=expired; Bearer authentication is required",
  '{"token": "ETH", "secret": "db-credentials", "hasPassword": true, "key": "OPS-1234"}',
  "PWD=/srv/app TOKEN_TTL=3600",
])("%j holds no secret", (text) => {
  expect([findSecrets(text), hideCredentials(text)]).toEqual([[], text]);
});

test.each(["a", "-Hkey:"])("a megabyte of %s in a header does not hang the search", (unit) => {
  expect(findSecrets(`-H key:${unit.repeat(1e6 / unit.length)}$`)).toEqual([]);
});

test.each([
  "> Bearer abc123def456ghi789",
  "api_key: abc123def456ghi789",
  "posted to https://hooks.slack.com/services/T000/B000/abc123def456ghi789",
  "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgabc123def456ghi789\n-----END PRIVATE KEY-----",
])("the secret in %j is hidden", (text) => {
  expect(hideCredentials(text)).toMatch(/\*\*\*/);
  expect(hideCredentials(text)).not.toContain("abc123");
});

test.each(["key ", "password: ", "token=key=", "bearer "])(
  "a megabyte of %j does not hang the search",
  (unit) => {
    expect(hideCredentials(unit.repeat(1e6 / unit.length)).length).toBeGreaterThan(0);
  },
);
