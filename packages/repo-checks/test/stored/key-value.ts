/** A key-value database that is one plain object. */
export const keyValueOver = (values) => ({
  get: (key) => values[key],
  compareAndSet(key, expected, next) {
    if (values[key] !== expected) return false;
    values[key] = next;
    return true;
  },
});
