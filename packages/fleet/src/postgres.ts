export { type PostgresOptions, type PostgresStore, postgresStore } from "./store/postgres-store.ts";
