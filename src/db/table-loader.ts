import {
  addColumnStatement,
  canInsertTogether,
  clearColumnsStatement,
  createTableStatement,
  dropTableStatement,
  insertStatement,
  slimFileName,
} from './ingest.ts'
import type { Relation } from './where.ts'
import type { Overlay } from './overlays.ts'

interface Executor {
  execute(statements: string[], files: [name: string, content: Uint8Array][]): Promise<void>
}

interface PlannedShard {
  file: number
  slim: Pick<Relation, 'columns'> & { parquet: Uint8Array; rowCount: number }
  constants: [name: string, value: string][]
  aliases: [name: string, source: string][]
}

interface TablePlan extends Relation {
  shards: PlannedShard[]
}

/** Keeps DuckDB's tables equal to a plan, copying in only the shards that are new. */
export class TableLoader {
  private readonly engine: Executor
  private loaded = new Map<string, { definition: string; shapes: Map<number, string> }>()

  constructor(engine: Executor) {
    this.engine = engine
  }

  load(plans: TablePlan[]): Promise<void> {
    const previous = this.loaded
    this.loaded = new Map()
    const names = new Set(plans.map((plan) => plan.name))
    const statements = [...previous.keys()].filter((name) => !names.has(name)).map(dropTableStatement)
    const files: [string, Uint8Array][] = []
    for (const plan of plans) {
      const definition = createTableStatement(plan)
      const shapes = new Map(plan.shards.map((shard) => [shard.file, shapeOf(shard)]))
      const known = previous.get(plan.name)
      const canExtend =
        known?.definition === definition && [...known.shapes].every(([file, shape]) => shapes.get(file) === shape)
      if (!canExtend) statements.push(definition)
      const alike = new Map<string, PlannedShard[]>()
      for (const shard of plan.shards) {
        if (shard.slim.rowCount === 0 || (canExtend && known.shapes.has(shard.file))) continue
        files.push([slimFileName(shard.file), shard.slim.parquet])
        const shape = shapes.get(shard.file)!
        ;(alike.get(shape) ?? alike.set(shape, []).get(shape)!).push(shard)
      }
      for (const shards of alike.values()) {
        const { slim, constants, aliases } = shards[0]!
        statements.push(
          insertStatement(
            plan.name,
            shards.map(({ file }) => file),
            slim.columns,
            constants,
            aliases,
          ),
        )
      }
      this.loaded.set(plan.name, { definition, shapes })
    }
    return statements.length > 0 ? this.engine.execute(statements, files) : Promise.resolve()
  }

  /** A column stays in DuckDB once added, since a query for it may be on its way. */
  async overlay(table: string, { columns, fill, files }: Overlay): Promise<void> {
    if (columns.length === 0) return
    // DuckDB can't alter and update a table in one transaction.
    await Promise.all([
      this.engine.execute(
        columns.map((column) => addColumnStatement(table, column)),
        [],
      ),
      this.engine.execute([clearColumnsStatement(table, columns), ...fill], files),
    ])
  }
}

/** Equal for shards that one statement can copy in. */
function shapeOf({ file, slim, constants, aliases }: PlannedShard): string {
  return JSON.stringify([slim.columns, constants, aliases, canInsertTogether(slim.columns) || file])
}
