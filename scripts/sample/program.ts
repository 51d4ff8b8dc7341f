import { readFileSync } from 'node:fs'
import { at } from './arrays.ts'
import type { Problem, Rung } from './problems/problem.ts'

export type Slip = 'semicolon' | 'cstdio'

/** Everything that determines the text of a solution.cpp. */
export interface Program {
  problem: Problem
  rung: number
  knobs: Record<string, number>
  /** A mistake that stops it compiling. */
  slip?: Slip
  /** Comments appended to make a resubmission look new. */
  trailer?: string
}

export function rungOf(program: Program): Rung {
  return at(program.problem.rungs, program.rung)
}

/** Equal for programs that differ only in comments. */
export function behaviourKey({ problem, rung, knobs, slip }: Program): string {
  return JSON.stringify([problem.pid, rung, knobs, slip])
}

export function knobPattern(name: string): RegExp {
  return new RegExp(`^(const \\w+ ${name} = ).*;$`, 'm')
}

function holds(condition: string, rung: number): boolean {
  return [...condition.matchAll(/RUNG (==|>=) (\d+)/g)].some(([, operator, value]) =>
    operator === '==' ? rung === Number(value) : rung >= Number(value),
  )
}

/** Resolves a ladder's flat `#if RUNG` blocks, so that one file holds every rung and they share their lines. */
export function rungSource(problem: Problem, rung: number): string {
  const ladder = readFileSync(new URL(`problems/${problem.sourceFile}`, import.meta.url), 'utf8')
  const kept: string[] = []
  let active = true
  let matched = false
  for (const line of ladder.split('\n')) {
    if (line.startsWith('#if ')) active = matched = holds(line, rung)
    else if (line.startsWith('#elif ') || line === '#else') {
      active = !matched && (line === '#else' || holds(line, rung))
      matched ||= active
    } else if (line === '#endif') active = true
    else if (active) kept.push(line)
  }
  return kept.join('\n')
}

/** The line, counted from 1, that a slip damages. */
export function slipLine(program: Program, slip: Slip): number {
  const start = slip === 'cstdio' ? '#include <cstdio>' : '    scanf('
  const lines = rungSource(program.problem, program.rung).split('\n')
  return lines.findIndex((line) => line.startsWith(start)) + 1
}

export function sourceOf(program: Program): string {
  let source = rungSource(program.problem, program.rung)
  for (const [name, value] of Object.entries(program.knobs)) {
    source = source.replace(knobPattern(name), (_, declaration: string) => `${declaration}${value};`)
  }
  const lines = source.split('\n')
  if (program.slip) {
    const index = slipLine(program, program.slip) - 1
    if (program.slip === 'cstdio') lines.splice(index, 1)
    else lines[index] = at(lines, index).slice(0, -1)
  }
  return lines.join('\n') + (program.trailer ?? '')
}
