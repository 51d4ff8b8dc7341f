import { cpus, totalmem } from 'node:os'
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import sirv from 'sirv'
import { build } from 'vite'
import { DataServer, filesInFolder } from '../testing/data-server.ts'
import { LinkThrottle } from '../testing/link-throttle.ts'
import { listen } from '../testing/loopback.ts'
import { serveSite } from '../testing/site-server.ts'
import { ensureBenchData } from './data/generate.ts'
import { describeSet, episodeShards } from './describe-set.ts'
import { SCENARIOS, type Figures } from './scenarios.ts'

const { values: options, positionals: wanted } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: 'string', default: '3' },
    'skip-baseline': { type: 'boolean', default: false },
    full: { type: 'string' },
    'no-index': { type: 'string' },
  },
})
const names = SCENARIOS.map(([name]) => name)
const unknown = wanted.find((name) => !names.includes(name))
if (unknown) throw new Error(`There is no scenario "${unknown}". Choose from: ${names.join(', ')}.`)

const sets = {
  ...(await ensureBenchData(resolve('.cache/bench'))),
  ...(options.full && { full: await describeSet(options.full) }),
  ...(options['no-index'] && { noIndex: await describeSet(options['no-index']) }),
}
const baselineFolder = resolve('.cache/baseline')
await build({
  root: 'bench/baseline',
  configFile: false,
  logLevel: 'error',
  build: { outDir: baselineFolder, emptyOutDir: true },
})
const [site, baselineSite, data] = await Promise.all([
  serveSite(),
  listen(sirv(baselineFolder)),
  new DataServer().start(),
])
data.throttle = new LinkThrottle(100, 40)

console.log(
  `${cpus().length} × ${cpus()[0]!.model}, ${Math.round(totalmem() / 2 ** 30)} GiB. Data link: 100 Mbit/s, 40 ms. Median of ${options.runs}.`,
)
for (const [name, setName, scenario] of SCENARIOS.filter(
  ([candidate]) => wanted.length === 0 || wanted.includes(candidate),
)) {
  const set = sets[setName]
  const src = data.putFolder(setName, filesInFolder(set.folder))
  const stage = {
    site: site.url,
    baselineSite: baselineSite.origin,
    data,
    set,
    src,
    urls: episodeShards(set.folder).map((path) => src + path),
  }
  const runs: Figures[] = []
  for (let run = 0; run < Number(options.runs); run++) {
    data.log.length = 0
    const ours = await scenario.ours(stage)
    data.log.length = 0
    const baseline = options['skip-baseline'] ? undefined : await scenario.baseline?.(stage)
    runs.push(
      baseline === undefined
        ? ours
        : { ...ours, 'baseline, ms': baseline, 'baseline read, MB': data.shardBytesSent() / 1e6 },
    )
  }
  report(name, runs)
}
await Promise.all([site.close(), baselineSite.close(), data.close()])

function report(name: string, runs: Figures[]): void {
  const sorted = (figure: string): number[] => runs.map((run) => run[figure]!).toSorted((a, b) => a - b)
  const median = (figure: string): number => sorted(figure)[Math.floor(runs.length / 2)]!
  const rounded = (value: number): string => value.toFixed(value < 20 ? 2 : 0)
  const ratio = median('baseline, ms') / median('time, ms')
  console.log(`\n${name}${Number.isNaN(ratio) ? '' : `: ${ratio.toFixed(1)}× the baseline's speed`}`)
  for (const figure of Object.keys(runs[0]!)) {
    console.log(
      `  ${figure.padEnd(24)}${rounded(median(figure)).padStart(8)}   (${sorted(figure).map(rounded).join(', ')})`,
    )
  }
}
