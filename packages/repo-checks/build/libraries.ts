import base from "../../../tsconfig.base.json" with { type: "json" };

/** The path map in tsconfig.base.json is the one list of entry points. */
export const entryPoints = Object.entries(base.compilerOptions.paths).flatMap(([name, sources]) =>
  sources.map((source) => ({ name, source, folder: source.replace(/\/src\/.*/, "") })),
);

/** Each package that is imported, with the source of its entry points. */
export const libraries = [...new Set(entryPoints.map(({ folder }) => folder))].map((folder) => ({
  folder,
  sources: entryPoints.filter((entry) => entry.folder === folder).map(({ source }) => source),
}));
