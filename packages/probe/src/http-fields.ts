/**
 * What an HTTP probe's `select` and `healthy` also see. They are `null` anywhere else. The list stands apart so that
 * naming them does not load CEL.
 */
export const HTTP_FIELDS = ["url", "headers", "certificateExpiresAt", "certificateDaysLeft"];
