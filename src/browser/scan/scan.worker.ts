import { expose, wrap } from '../../lib/rpc.ts'
import type { Job } from '../../dataset/scan/plan.ts'
import { runJob, type JobSource, type Piece } from '../../dataset/scan/job.ts'
import { visitorOf, type Task } from '../../analysis/tasks.ts'

let pieces: AsyncIterator<Piece<unknown, unknown>>

const api = {
  begin(name: string, job: Job, task: Task, port: MessagePort): void {
    pieces = runJob(name, job, wrap<JobSource>(port), visitorOf(task))[Symbol.asyncIterator]()
  },

  /** Work goes on only while the page is asking, which is how it pauses. Undefined at the job's end. */
  next: async (): Promise<Piece<unknown, unknown> | undefined> => (await pieces.next()).value,
}

export type ScanApi = typeof api

expose(api)
