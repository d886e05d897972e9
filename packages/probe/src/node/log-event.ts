/** How much is kept of each end of an event. */
const END_CHARACTERS = 32 * 1024;
/** Every rule looks at no more of a line than this. */
const JUDGED_CHARACTERS = 1000;

const PYTHON = /^Traceback \(most recent call last\):/;
const PYTHON_CHAIN = /^(?:During handling of the above exception|The above exception was the direct cause)/;
const GO_PANIC = /^(?:panic|fatal error): /;
const GO_STACK = /^(?:goroutine \d+ .*\]:|runtime stack:)$/;
const GO_FRAME = /^(?:\S+\(.*\)$|created by |exit status \d|\.\.\..*elided)/;
const EXCEPTION =
  /^(?:(?:[\w$]+\.){2,}[A-Z][\w$]*|[\w$.]*(?:Error|Exception|Throwable))(?: \[\w+\])?(?::|$)|^Exception in thread /;
/** Above an uncaught error, Node prints its place, its line of source, and carets under that. */
const NODE_PLACE = /^(?:\/|file:|node:|[A-Z]:\\|\[eval\]).*:\d+$/;
const CARETS = /^\s*\^+$/;
const SEQUEL = /^(?:\s|\^+$|Caused by: |[}\])]+[,;]?$|Node\.js v\d|\[signal SIG)/;
const GRAVE = /error|exception|fatal|critical|severe|warn|fail|panic/i;
const DATED = /^\W?\d{4}[-/]\d\d[-/]\d\d|^\W?\d\d:\d\d:\d\d/;
const RECORD =
  /^\W{0,2}(?:\d|[A-Z][a-z]{2} +\d|(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL)\b)|^\{"/;

/** Whether no event is continued by a line, whatever came before the `previous` one. It follows `isContinuedBy`. */
export function alwaysStartsEvent(whole: string, previous: string): boolean {
  const line = whole.slice(0, JUDGED_CHARACTERS);
  if (!RECORD.test(line) || previous.trim() === "" || PYTHON_CHAIN.test(previous)) return false;
  return !SEQUEL.test(line) && !GO_FRAME.test(line) && !EXCEPTION.test(line);
}

/** Lines of a log that belong together, such as a message and its traceback. Of a long one, both ends are kept. */
export class LogEvent {
  /** Where its first line starts in the file. */
  readonly start: number;
  /** Whether one of its lines passed `match`. */
  matched = false;
  readonly #head: string[] = [];
  readonly #tail: string[] = [];
  #headLength = 0;
  #tailLength = 0;
  #leftOut = 0;
  /** Blank lines count only once a line follows them. */
  #blanks = 0;
  #first = "";
  #last = "";
  #trace: "none" | "python-frames" | "go-frames" | "other" = "none";

  constructor(start: number) {
    this.start = start;
  }

  /** Whether a line belongs to this event, by the ways in which Python, Java, Node and Go print a failure. */
  isContinuedBy(whole: string): boolean {
    const line = whole.slice(0, JUDGED_CHARACTERS);
    if (line === "" || SEQUEL.test(line) || PYTHON_CHAIN.test(line) || GO_STACK.test(line)) return true;
    if (PYTHON_CHAIN.test(this.#last)) return true;
    // The line that names the exception is not indented. A process that was killed may not have written it.
    if (this.#trace === "python-frames") return !RECORD.test(line) && !PYTHON.test(line);
    if (this.#trace === "go-frames") return GO_FRAME.test(line);
    if (NODE_PLACE.test(this.#last) || CARETS.test(this.#last)) return !RECORD.test(line);
    if (GO_PANIC.test(line) || NODE_PLACE.test(line)) return false;
    // A trace belongs to the message that reports it, but not to whatever was logged before a crash.
    if (PYTHON.test(line) || EXCEPTION.test(line))
      return this.#trace === "none" && (this.matched || GRAVE.test(this.#first));
    // An exception's message may have several lines, which only a log with dates tells from new entries.
    return this.#trace === "other" && DATED.test(this.#first) && !RECORD.test(line);
  }

  add(line: string): void {
    if (line.trim() === "") {
      if (this.#head.length > 0) this.#blanks++;
      return;
    }
    for (; this.#blanks > 0; this.#blanks--) this.#keep("");
    this.#keep(line);
    const start = line.slice(0, JUDGED_CHARACTERS);
    this.#first ||= start;
    this.#last = start;
    if (PYTHON.test(start)) this.#trace = "python-frames";
    else if (GO_STACK.test(start)) this.#trace = "go-frames";
    else if (this.#trace === "python-frames" ? /^\S/.test(start) : EXCEPTION.test(start))
      this.#trace = "other";
  }

  text(): string {
    const gap = this.#leftOut > 0 ? [`… [${this.#leftOut} lines left out]`] : [];
    return [...this.#head, ...gap, ...this.#tail].join("\n");
  }

  #keep(line: string): void {
    const fits = this.#tail.length === 0 && this.#headLength + line.length < END_CHARACTERS;
    if (fits || this.#head.length === 0) {
      this.#head.push(line);
      this.#headLength += line.length + 1;
      return;
    }
    this.#tail.push(line);
    this.#tailLength += line.length + 1;
    for (; this.#tailLength > END_CHARACTERS && this.#tail.length > 1; this.#leftOut++)
      this.#tailLength -= (this.#tail.shift() ?? "").length + 1;
  }
}
