import { createRequire } from "node:module";

/**
 * Imports a CommonJS package so that it also works inside an ES module that esbuild has bundled. There its calls
 * to `require` go to a global of that name, which Node does not have, so this provides one.
 *
 * A bundled package is evaluated in the next microtask. If the global has not been called by then, this is no such
 * bundle, and the global is taken away again. Otherwise it stays, for the modules that the package requires later.
 */
export function importCommonJs<Module>(load: () => Promise<Module>): Promise<Module> {
  if ("require" in globalThis) return load();
  let provided: NodeJS.Require | undefined;
  Reflect.set(globalThis, "require", (name: string) => {
    provided ??= createRequire(import.meta.url);
    return provided(name);
  });
  const loading = load();
  void Promise.resolve().then(() => provided ?? Reflect.deleteProperty(globalThis, "require"));
  return loading;
}
