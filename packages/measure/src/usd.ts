import Big from "big.js";
import * as z from "zod/mini";

/** An amount in dollars, as an exact decimal such as `"0.0412"`. */
export type Usd = string;

const AMOUNT = /^\+?(\d{1,20}(\.\d{0,40})?|\.\d{1,40})(e[+-]?\d{1,2})?$/i;
const wrong = "must be an amount from 0 up, such as 0.0412";

/**
 * A number is taken as the decimal that it prints as, so 0.1 and 0.2 add up to 0.3.
 * The result is checked again, since an exponent can expand to more digits than `AMOUNT` would read back.
 */
export const usdSchema = z
  .pipe(
    z.pipe(
      z.union([z.number(), z.string()], wrong),
      z.transform((amount) => String(amount).trim()),
    ),
    z.pipe(
      z.string().check(z.regex(AMOUNT, wrong)),
      z.transform((amount: string): Usd => new Big(amount.replace("+", "")).round(40).toFixed()),
    ),
  )
  .check(z.refine((amount) => AMOUNT.test(amount), wrong));

export function sumUsd(amounts: Iterable<Usd>): Usd {
  let total = new Big(0);
  for (const amount of amounts) total = total.plus(amount);
  return total.toFixed();
}

export function compareUsd(a: Usd, b: Usd): number {
  return new Big(a).cmp(b);
}
