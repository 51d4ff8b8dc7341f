import { createDuckDB, VoidLogger, type DuckDBBindings, type DuckDBRuntime } from '@duckdb/duckdb-wasm/blocking'
import type { Cell } from '../model/table.ts'

export type Row = (Cell | Cell[])[]

/** DuckDB behind plain data: no Arrow type leaves this module. It runs alike in a worker and in Node. */
export class Database {
  private readonly bindings: DuckDBBindings
  private readonly connection: ReturnType<DuckDBBindings['connect']>

  private constructor(bindings: DuckDBBindings) {
    this.bindings = bindings
    this.connection = bindings.connect()
    this.connection.query('SET autoinstall_known_extensions = false; SET autoload_known_extensions = false')
  }

  static async start(compile: () => Promise<WebAssembly.Module>, runtime: DuckDBRuntime): Promise<Database> {
    // Every supported browser has WebAssembly exceptions, so only that build ships.
    const bundle = { mainModule: '', mainWorker: '' }
    const bindings = await createDuckDB({ mvp: bundle, eh: bundle }, new VoidLogger(), runtime)
    const module = await compile()
    // DuckDB's own loader pipes the download through script, which is slow, defeats the browser's code cache and
    // never reports a failure.
    Object.assign(globalThis, { DUCKDB_RUNTIME: runtime })
    await new Promise((resolve, reject) => {
      const instantiateWasm = (imports: WebAssembly.Imports, done: (...loaded: unknown[]) => void): unknown => {
        WebAssembly.instantiate(module, imports).then((instance) => done(instance, module), reject)
        return {}
      }
      Object.assign(bindings, { instantiateWasm })
        .instantiate(() => {})
        .then(resolve, reject)
    })
    return new Database(bindings)
  }

  /** Runs statements as one transaction, with files that exist only meanwhile. */
  execute(statements: string[], files: [name: string, content: Uint8Array][]): void {
    for (const [name, content] of files) this.bindings.registerFileBuffer(name, content)
    this.connection.query('BEGIN')
    try {
      for (const statement of statements) this.connection.query(statement)
      this.connection.query('COMMIT')
    } catch (error) {
      this.connection.query('ROLLBACK')
      throw error
    } finally {
      for (const [name] of files) this.bindings.dropFile(name)
    }
  }

  rows(sql: string): Row[] {
    const result = this.connection.query(sql)
    const columns = Array.from({ length: result.numCols }, (_, index) => [...result.getChildAt(index)!].map(plain))
    return Array.from({ length: result.numRows }, (_, row) => columns.map((column) => column[row]!))
  }

  /** For a query of one DOUBLE column with no nulls. */
  numbers(sql: string): Float64Array {
    return Float64Array.from(this.connection.query(sql).getChildAt(0)!.toArray() as Float64Array)
  }
}

/** An integer stays a bigint only where a number would lose digits. */
function plain(value: unknown): Cell | Cell[] {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value
  if (typeof value === 'object' && value !== null) return [...(value as Iterable<unknown>)].map(plain) as Cell[]
  return (value ?? null) as Cell
}
