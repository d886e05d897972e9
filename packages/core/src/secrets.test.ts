import { expect, test } from "vitest";
import { hideIn, secretHider } from "./secrets.ts";

test("the values of secret-looking variables are hidden, however they are spelt", () => {
  const hide = secretHider({
    API_TOKEN: 'a&b"c d 123',
    PGPASSWORD: "hunter2",
    DB: "postgres://me:long-password-1@db/x",
  });
  expect(hide('a&b"c d 123, a%26b%22c%20d%20123, a&b\\"c d 123, hunter2, long-password-1')).toBe(
    "***, ***, ***, ***, ***",
  );
});

test("other variables, and values too plain to be secrets, are left alone", () => {
  const env = {
    KEYBOARD: "qwerty",
    SORT_KEY: "created",
    USE_TOKEN: "enabled",
    PWD: "/srv/app",
    TOKEN_TTL: "360000",
  };
  const text = Object.values(env).join(" ");
  expect(secretHider(env)(text)).toBe(text);
});

test("a structure keeps its shape and the fields that are named, and a cycle ends", () => {
  const value = { key: "hunter2", rows: [{ password: "x", note: "is hunter2", count: 1 }], self: {} };
  value.self = value;
  expect(hideIn(value, secretHider({ DB_PASSWORD: "hunter2" }), ["key"])).toEqual({
    key: "hunter2",
    rows: [{ password: "***", note: "is ***", count: 1 }],
    self: value,
  });
});
