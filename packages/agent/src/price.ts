import { own } from "@watch/core/internal";

/** `input` counts every input token, with those read from a cache and written to it. */
export interface Tokens {
  input: number;
  output: number;
  cacheRead?: number | undefined;
  cacheWrite?: number | undefined;
}

/** US dollars for a million tokens. A cached token with no price of its own costs as much as any input. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number | undefined;
  cacheWrite?: number | undefined;
}

export interface ModelName {
  model: string;
  /** Who serves it, such as `"anthropic"`. Without it, the price is that of the model's maker. */
  provider?: string | undefined;
}

/** What the tokens cost in US dollars, or `undefined` if the price is not known. */
export async function costOf(
  { model, provider }: ModelName,
  { input, output, cacheRead = 0, cacheWrite = 0 }: Tokens,
  prices: Readonly<Record<string, Price>>,
  timestamp: Date,
): Promise<number | undefined> {
  const price = own(prices, model);
  if (price) {
    const fresh = Math.max(0, input - cacheRead - cacheWrite);
    const cached =
      cacheRead * (price.cacheRead ?? price.input) + cacheWrite * (price.cacheWrite ?? price.input);
    return (fresh * price.input + cached + output * price.output) / 1e6;
  }

  const { calcPrice } = await import("@pydantic/genai-prices");
  const usage = {
    input_tokens: input,
    output_tokens: output,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
  };
  // A gateway names a model after its maker, as "anthropic/claude-sonnet-4-5".
  const found =
    calcPrice(usage, model, { providerId: provider, timestamp }) ??
    calcPrice(usage, model.replace(/^[^/]+\//, ""), { timestamp });
  // The table lists some models with no price, and totals those to zero.
  return found && Object.keys(found.model_price).length > 0 ? found.total_price : undefined;
}
