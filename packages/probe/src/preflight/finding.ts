/** The options that make a probe steady. Some probes need both. */
export type Cure = { readonly mask: string; readonly sort?: true } | { readonly sort: true };

export interface Finding {
  /** A `block` is a reason not to arm. */
  readonly level: "block" | "warn";
  /** Stable, and listed in the manual. */
  readonly code: string;
  readonly message: string;
  readonly check?: string;
  /** Present only if it made every sample the same state. */
  readonly cure?: Cure;
}

export const block = (code: string, message: string): Finding => ({ level: "block", code, message });
export const warn = (code: string, message: string): Finding => ({ level: "warn", code, message });
