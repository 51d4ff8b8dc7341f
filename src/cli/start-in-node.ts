import * as duckdb from '@duckdb/duckdb-wasm/blocking'
import { Database } from '../db/database.ts'

export function startInNode(wasm: BufferSource): Promise<Database> {
  // The package's types are those of its browser build.
  const { NODE_RUNTIME } = duckdb as unknown as { NODE_RUNTIME: duckdb.DuckDBRuntime }
  return Database.start(() => WebAssembly.compile(wasm), NODE_RUNTIME)
}
