import type { Engine } from '../../engine/engine.ts'
import {
  canInsertTogether,
  createTableStatement,
  dropTableStatement,
  insertStatement,
  slimFileName,
} from '../../sql/ingest.ts'
import { constantsOf, type Shard, type TablePlan } from './tables.ts'

/** Keeps DuckDB's tables equal to a plan, copying in only the shards that are new. */
export class TableLoader {
  private readonly engine: Pick<Engine, 'execute'>
  private loaded = new Map<string, { definition: string; files: number[] }>()

  constructor(engine: Pick<Engine, 'execute'>) {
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
      const wanted = new Set(plan.shards.map(({ file }) => file))
      const known = previous.get(plan.name)
      const canExtend = known?.definition === definition && known.files.every((file) => wanted.has(file))
      const present = new Set(canExtend ? known.files : [])
      if (!canExtend) statements.push(definition)
      const alike = new Map<string, Shard[]>()
      for (const shard of plan.shards.filter(({ file, slim }) => !present.has(file) && slim.rowCount > 0)) {
        files.push([slimFileName(shard.file), shard.slim.parquet])
        const shape = JSON.stringify([
          shard.slim.columns,
          constantsOf(shard),
          canInsertTogether(shard.slim.columns) || shard.file,
        ])
        alike.set(shape, [...(alike.get(shape) ?? []), shard])
      }
      for (const shards of alike.values()) {
        statements.push(
          insertStatement(
            plan.name,
            shards.map(({ file }) => file),
            shards[0]!.slim.columns,
            constantsOf(shards[0]!),
          ),
        )
      }
      this.loaded.set(plan.name, { definition, files: [...wanted] })
    }
    return statements.length > 0 ? this.engine.execute(statements, files) : Promise.resolve()
  }
}
