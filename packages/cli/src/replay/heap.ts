/** A binary heap: the least item is always on top. */
export class Heap<Item extends object> {
  readonly #items: Item[] = [];

  constructor(private readonly compare: (a: Item, b: Item) => number) {}

  get top(): Item | undefined {
    return this.#items[0];
  }

  add(item: Item): void {
    let at = this.#items.length;
    while (at > 0) {
      const above = (at - 1) >> 1;
      const parent = this.#items[above];
      if (!parent || this.compare(parent, item) <= 0) break;
      this.#items[at] = parent;
      at = above;
    }
    this.#items[at] = item;
  }

  removeTop(): void {
    const last = this.#items.pop();
    if (last && this.#items.length > 0) this.replaceTop(last);
  }

  /** Also the way to put the top item back in its place after changing it. */
  replaceTop(item: Item): void {
    let at = 0;
    for (;;) {
      const left = this.#items[2 * at + 1];
      const right = this.#items[2 * at + 2];
      const child = left && right && this.compare(right, left) < 0 ? right : left;
      if (!child || this.compare(item, child) <= 0) break;
      this.#items[at] = child;
      at = 2 * at + (child === left ? 1 : 2);
    }
    this.#items[at] = item;
  }
}
