/** What the other `@watch` packages share. It is not for consumers, and may change in any release. */

export { spentToday } from "./five.ts";
export { GRADE_BEAT, stepsOf } from "./grading.ts";
export { DIMENSIONS } from "./itemise.ts";
export { EDGES } from "./row.ts";
export { addRows, emptyScorebook, type Scorebook, scorebookSchema } from "./scorebook.ts";
export { spendingToday } from "./spending.ts";
export { compareUsd, usdSchema } from "./usd.ts";
