import pRetry from 'p-retry'
import { UserError, type Trouble } from '../lib/user-error.ts'
import type { ReadContext } from './byte-source.ts'

const RETRIES = 4
const FIRST_BACKOFF_MS = 150
const STALL_MS = 20_000
const LONGEST_WAIT_SECONDS = 15
const PASSING_STATUSES = /^(408|429|5(?!01))/

/** Where a file's requests go. The Hub's differs from a plain server's in its redirects, token and messages. */
export interface Endpoint {
  url: string
  /** How messages refer to the thing asked for. */
  name: string
  /** What `send` adds for `url`. */
  headers?: Record<string, string>
  send(init: RequestInit): Promise<Response>
  /** A message of the server's own for a refusal, where it has one. */
  explain?(response: Response): UserError | undefined
  /** Whether a refusal is worth another try, beyond 429 and 5xx. */
  isPassing?(response: Response): boolean
  /** Added to the remedy when no reply could be read at all. */
  silenceAdvice?: string
}

export function plainEndpoint(url: string): Endpoint {
  return { url, name: url, send: (init) => fetch(url, init) }
}

export interface Reply {
  response: Response
  /** Hands over the body piece by piece, counting it. */
  drain(onChunk: (chunk: Uint8Array) => void): Promise<void>
}

/** A reply that is worth asking for again. */
class Busy extends Error {
  readonly response: Response

  constructor(response: Response) {
    super(`HTTP ${response.status}`)
    this.response = response
  }
}

/** Origins that have let this page read a reply, so that a later failure is not put down to CORS. */
const readableOrigins = new Set<string>()

/**
 * Sends a request and consumes its reply, again after a dropped connection, a stall, a 429 or a 5xx.
 * `init` is called for each attempt, so that a download can go on from where it broke.
 */
export async function request<T>(
  endpoint: Endpoint,
  init: () => RequestInit,
  context: ReadContext,
  consume: (reply: Reply) => Promise<T>,
): Promise<T> {
  try {
    return await pRetry(() => attempt(endpoint, init(), context, consume), {
      retries: RETRIES,
      minTimeout: FIRST_BACKOFF_MS,
      signal: context.signal,
      shouldRetry: async ({ error, attemptNumber }) => {
        if (error instanceof UserError) return false
        // Each stall has already cost a long wait.
        if (error.cause === 'stalled') return attemptNumber < 2
        const seconds = error instanceof Busy ? (secondsToWait(error.response) ?? 0) : 0
        if (seconds > LONGEST_WAIT_SECONDS) return false
        await new Promise((resolve) => setTimeout(resolve, seconds * 1000))
        return true
      },
    })
  } catch (error) {
    context.signal.throwIfAborted()
    if (error instanceof UserError) throw error
    if (error instanceof Busy) throw refusal(endpoint, error.response)
    const { message, remedy } = (await unreachable(endpoint, error)).trouble
    throw new UserError(message, `${remedy} ${endpoint.silenceAdvice ?? ''}`.trim())
  }
}

async function attempt<T>(
  endpoint: Endpoint,
  init: RequestInit,
  context: ReadContext,
  consume: (reply: Reply) => Promise<T>,
): Promise<T> {
  const connection = new AbortController()
  let watchdog: ReturnType<typeof setTimeout> | undefined
  const noteProgress = (): void => {
    clearTimeout(watchdog)
    watchdog = setTimeout(() => connection.abort(), STALL_MS)
  }
  noteProgress()
  try {
    const response = await endpoint.send({
      ...init,
      // Chromium's cache makes range requests for one URL wait for each other, and has served them corrupt.
      cache: 'no-store',
      priority: context.background ? 'auto' : 'high',
      signal: AbortSignal.any([context.signal, connection.signal]),
    })
    readableOrigins.add(new URL(endpoint.url).origin)
    if (PASSING_STATUSES.test(String(response.status)) || endpoint.isPassing?.(response)) throw new Busy(response)
    // 416 is about the range, not the file: the caller knows what to make of it.
    if (!response.ok && response.status !== 416) throw refusal(endpoint, response)
    return await consume({
      response,
      async drain(onChunk) {
        const reader = response.body?.getReader()
        for (let next = await reader?.read(); next && !next.done; next = await reader?.read()) {
          noteProgress()
          context.onBytes(next.value.length)
          onChunk(next.value)
        }
      },
    })
  } catch (error) {
    if (error instanceof UserError || error instanceof Busy) throw error
    // Rewrapped because p-retry gives up on most TypeErrors, which is what fetch throws.
    throw new Error('connection failed', { cause: connection.signal.aborted ? 'stalled' : error })
  } finally {
    clearTimeout(watchdog)
    connection.abort()
  }
}

export function requestText(endpoint: Endpoint, context: ReadContext): Promise<{ text: string; response: Response }> {
  return request(
    endpoint,
    () => ({}),
    context,
    async ({ response }) => ({ text: await response.text(), response }),
  )
}

function secondsToWait({ headers, status }: Response): number | undefined {
  const retryAfter = headers.get('Retry-After')
  if (retryAfter) return /^\d+$/.test(retryAfter) ? Number(retryAfter) : (Date.parse(retryAfter) - Date.now()) / 1000
  // With requests remaining (r > 0), the 429 has another cause and the window's end says nothing.
  const reset = /\br=0;\s*t=(\d+)/.exec(headers.get('RateLimit') ?? '')?.[1]
  return status === 429 && reset ? Number(reset) : undefined
}

function refusal(endpoint: Endpoint, response: Response): UserError {
  const { name } = endpoint
  const { status } = response
  const own = endpoint.explain?.(response)
  if (own) return own
  if (status === 404 || status === 410) {
    return new UserError(
      `${name} was not found (HTTP ${status}).`,
      "Check the address, letter case included. A folder's must end with /.",
    )
  }
  if (status === 429) return rateLimited(name, response)
  if (status >= 500) {
    return new UserError(`The server kept failing on ${name} (HTTP ${status}).`, 'Wait a little, then retry.')
  }
  return new UserError(
    `The server refused ${name} (HTTP ${status}).`,
    'If it needs a login or its signed address has expired, download it and drop it here.',
  )
}

export function rateLimited(name: string, response: Response, advice = '', offer?: Trouble['offer']): UserError {
  const seconds = secondsToWait(response)
  return new UserError(
    `The server's rate limit stopped the reading of ${name} (HTTP 429).`,
    `Wait ${seconds ? `${Math.ceil(seconds)} seconds` : 'a few minutes'}, then retry. ${advice}`.trim(),
    offer,
  )
}

/** Browsers report a CORS refusal and a dead server alike. Only the first answers a request that asks to read nothing. */
async function unreachable({ url, name }: Endpoint, error: unknown): Promise<UserError> {
  const { origin, protocol } = new URL(url)
  if (error instanceof Error && error.cause === 'stalled') {
    return new UserError(`${origin} stopped answering while ${name} was read.`, 'Check your connection, then retry.')
  }
  if (readableOrigins.has(origin)) {
    return new UserError(`The connection kept dropping while ${name} was read.`, 'Check your connection, then retry.')
  }
  const answers = await fetch(url, { method: 'HEAD', mode: 'no-cors', signal: AbortSignal.timeout(3000) }).then(
    () => true,
    () => false,
  )
  if (answers) {
    return new UserError(
      `${origin} doesn't let other sites read ${name} (CORS).`,
      'Have that server send "Access-Control-Allow-Origin: *", or download the file and drop it here.',
    )
  }
  const isMixed = protocol === 'http:' && globalThis.location?.protocol === 'https:'
  return new UserError(
    `${origin} could not be reached for ${name}.`,
    isMixed
      ? 'A page served over HTTPS may not read http:// addresses. Use https://, or download the file and drop it here.'
      : 'Check the address, your connection and that the server allows CORS, then retry.',
  )
}
