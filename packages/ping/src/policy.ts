import type { Duration } from "@watch/core";
import { positiveDurationSchema } from "@watch/core/internal";
import * as z from "zod/mini";
import { type Severity, severitySchema } from "./message.ts";

/** What is opted into. With none of it, each ping goes at once, and only once. */
export interface PingPolicy {
  /** Points to an open ping at this interval, until it is acknowledged or answered. */
  remindEvery?: Duration | undefined;
  /** Holds a new ping this long, and sends all that have gathered as one message. */
  groupWait?: Duration | undefined;
  /** A daily mute, such as `{ from: "22:00", to: "07:00", zone: "Europe/Paris", except: ["critical"] }`. */
  quietHours?:
    | { from: string; to: string; zone: string; except?: readonly Severity[] | undefined }
    | undefined;
}

const quietHoursSchema = z.object({
  from: z.int(),
  to: z.int(),
  zone: z.string(),
  except: z.array(severitySchema),
});
/** `from` and `to` are minutes after midnight. */
export type QuietHours = z.infer<typeof quietHoursSchema>;

/** A policy as it is stored, in milliseconds. */
export const storedPolicySchema = z.object({
  remindEvery: z.optional(z.number()),
  groupWait: z.optional(z.number()),
  quietHours: z.optional(quietHoursSchema),
});

const timeOfDay = z.pipe(
  z.string().check(z.regex(/^([01]?\d|2[0-3]):[0-5]\d$/, 'must be a time of day, such as "22:00"')),
  z.transform((text: string) => Number(text.slice(0, -3)) * 60 + Number(text.slice(-2))),
);

function isZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

export const policySchema = z.strictObject({
  remindEvery: z.optional(
    positiveDurationSchema.check(z.refine((ms) => ms >= 1000, "must be a second or more")),
  ),
  groupWait: z.optional(positiveDurationSchema),
  quietHours: z.optional(
    z
      .strictObject({
        from: timeOfDay,
        to: timeOfDay,
        zone: z.string().check(z.refine(isZone, 'must be an IANA time zone, such as "Europe/Paris"')),
        except: z._default(z.array(severitySchema), []),
      })
      .check(z.refine(({ from, to }) => from !== to, "from and to are the same time. Make them differ")),
  ),
});
