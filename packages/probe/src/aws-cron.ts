/** The highest value of each of the five fields, as AWS counts them. */
const HIGHEST = [59, 23, 31, 12, 7];

/**
 * The five fields that an expression in the AWS form means. AWS writes a year last and `?` for one of the days. With
 * seconds first, that `?` would be in the hour or the month, where nobody writes one.
 */
export function fromAwsForm(cron: string): string | undefined {
  const fields = cron
    .trim()
    .replace(/^cron\((.*)\)$/, "$1")
    .split(/\s+/);
  if (fields.length !== 6 || (fields[2] !== "?" && fields[4] !== "?")) return undefined;
  const meant = HIGHEST.map((highest, at) =>
    (fields[at] ?? "")
      .replace("?", "*")
      .replace(/^0\//, "*/")
      .replace(/(?<=^|,)(\d+)\//g, `$1-${highest}/`),
  );
  // AWS counts the days of the week from 1, and a number after `/` or `#` is not a day.
  const days = meant
    .pop()
    ?.replace(/^L$/, "7")
    .replace(/(?<![/#\d])[1-7]/g, (day) => String(Number(day) - 1));
  return [...meant, days].join(" ");
}

/** Such an expression keeps firing as it always has, since a watch may have come to rely on that. */
export function awsFormWarning(cron: string): string | undefined {
  const meant = fromAwsForm(cron);
  return (
    meant &&
    `"${cron}" looks like an AWS schedule, but the first of six fields is read as seconds, so it fires at other times than on AWS. Write "${meant}".`
  );
}
