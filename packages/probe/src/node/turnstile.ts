const AT_ONCE = 32;
/** In milliseconds. A request that takes longer gives up its place, so a slow server holds up no other. */
const PLACE_KEPT = 25;

let inside = 0;
let round = 0;
let timer: NodeJS.Timeout | undefined;
const waiting: (() => void)[] = [];

/**
 * Lets a burst of requests through a few at a time. Each request in flight needs a connection, which
 * is then kept alive, so a thousand watches falling due together would otherwise hold a thousand.
 */
export async function inTurn<Value>(request: () => Promise<Value>): Promise<Value> {
  if (inside < AT_ONCE) inside++;
  else {
    timer ??= setTimeout(nextRound, PLACE_KEPT);
    await new Promise<void>((resolve) => waiting.push(resolve));
  }
  const entered = round;
  try {
    return await request();
  } finally {
    if (entered === round) {
      inside--;
      admit();
    }
  }
}

function admit(): void {
  for (const resume of waiting.splice(0, AT_ONCE - inside)) {
    inside++;
    resume();
  }
  if (waiting.length > 0) return;
  clearTimeout(timer);
  timer = undefined;
}

function nextRound(): void {
  round++;
  inside = 0;
  timer = setTimeout(nextRound, PLACE_KEPT);
  admit();
}
