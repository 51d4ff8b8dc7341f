import { once } from 'node:events'
import { realpath } from 'node:fs/promises'
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { hostname } from 'node:os'
import send from 'send'
import { messageOf, sentencesOf, troubleOf, UserError } from '../lib/user-error.ts'
import { directAccess } from '../dataset/read-units.ts'
import { planUnits } from '../dataset/units.ts'
import { decodePath, holdsNoData } from '../io/listing.ts'
import { MANIFEST_NAME, MANIFEST_VERSION, type WrittenManifest } from '../io/manifest.ts'
import { listDisk, withoutOutsiders } from './disk-dataset.ts'
import { findFiles } from './disk-files.ts'
import { DATA_FOLDER, siteFolder } from './site.ts'
import { say, warn } from './terminal.ts'

export interface ServeOptions {
  port?: number
  followLinks?: boolean
}

interface Offer {
  manifest: WrittenManifest
  /** By the path in a request. Nothing else on the disk is served. */
  locations: Map<string, string>
}

export const DEFAULT_PORT = 7655
const LOOPBACK = '127.0.0.1'
/** Any port will do, since a tunnel may change it. Any other name may be a page that has pointed its own at us. */
const OWN_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i

export async function serve(paths: string[], options: ServeOptions): Promise<void> {
  const site = siteFolder()
  let offer = paths.length > 0 ? await offerOf(paths, options) : undefined

  const answer = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const refuse = (status: number, reason: string): void =>
      void response.writeHead(status, { 'Content-Type': 'text/plain; charset=utf-8' }).end(reason)
    response.setHeader('X-Content-Type-Options', 'nosniff').setHeader('Cross-Origin-Resource-Policy', 'same-origin')
    if (!OWN_HOST.test(request.headers.host ?? ''))
      return refuse(403, 'Rollscope answers only as localhost or 127.0.0.1.')
    if (request.method !== 'GET' && request.method !== 'HEAD') return refuse(405, 'Rollscope only reads.')
    const [pathname = '/'] = request.url!.split('?')
    const path = decodePath(pathname.slice(1))

    if (offer && path === MANIFEST_NAME) {
      // A reload then shows what a running job has written since.
      offer = await offerOf(paths, options)
      response.setHeader('Content-Type', 'application/json').setHeader('Cache-Control', 'no-store')
      return void response.end(JSON.stringify(offer.manifest))
    }
    if (!offer || !path.startsWith(DATA_FOLDER)) return void send(request, pathname, { root: site }).pipe(response)
    const location = offer.locations.get(path)
    // It may have been replaced by a link since it was listed.
    if (location === undefined || location !== (await realpath(location).catch(() => undefined))) {
      return refuse(404, 'No such file is being served.')
    }
    response.setHeader('Content-Type', 'application/octet-stream')
    send(request, encodeURIComponent(location), { dotfiles: 'allow' }).pipe(response)
  }

  const server = createServer((request, response) => {
    answer(request, response).catch((error: unknown) => {
      warn(sentencesOf(troubleOf(error)))
      response.writeHead(500).end()
    })
  })
  const port = await listen(server, options.port)
  say(`Serving ${offer?.manifest.title ?? 'the synthetic sample'} at http://${LOOPBACK}:${port}/`)
  say(`From another computer, first run: ssh -N -L ${port}:${LOOPBACK}:${port} ${hostname()}`)
}

async function listen(server: Server, wanted: number | undefined): Promise<number> {
  const on = (port: number): Promise<unknown> => once(server.listen(port, LOOPBACK), 'listening')
  await on(wanted ?? DEFAULT_PORT).catch((error: unknown) => {
    if (wanted === undefined) return on(0)
    throw new UserError(`Port ${wanted} can't be used (${messageOf(error)}).`, 'Choose another, or leave out --port.')
  })
  return (server.address() as AddressInfo).port
}

async function offerOf(paths: string[], { followLinks = false }: ServeOptions): Promise<Offer> {
  const dataset = await listDisk(withoutOutsiders(await findFiles(paths), followLinks))
  const { title, synthetic, fingerprint, roles } = dataset
  for (const trouble of dataset.troubles) warn(sentencesOf(trouble))
  const { units } = await planUnits(dataset.files, directAccess())
  if (units.length === 0) throw holdsNoData(title)
  const members = new Set(units.flatMap(({ gathered }) => gathered?.members ?? []))
  const opened = new Set(units.map(({ path }) => path))
  const files = dataset.files.filter(({ path, isStray }) => !isStray || members.has(path) || opened.has(path))
  return {
    manifest: {
      version: MANIFEST_VERSION,
      title,
      synthetic,
      fingerprint,
      roles,
      files: files.map(({ path, size, config, split, isStray }) => ({
        path: DATA_FOLDER + path,
        name: path,
        size,
        config,
        split,
        optional: (isStray && !members.has(path)) || undefined,
      })),
    },
    locations: new Map(files.map(({ path }) => [DATA_FOLDER + path, dataset.locations.get(path)!])),
  }
}
