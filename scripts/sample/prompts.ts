import type { Plan } from './plans.ts'
import type { Problem } from './problems/problem.ts'

export const FINISH = 'echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT'

export const SYSTEM_PROMPT =
  'You solve programming tasks in a Linux shell. End each reply with exactly one command in a mswea_bash_command fence.\n'

export function problemText(problem: Problem): string {
  const gap = problem.goal === 'min' ? '(V - T) / T' : '(T - V) / T'
  return String.raw`# ${problem.title}

${problem.statement}

## Scoring

The judge's answer file holds a target $T$ for each test. With your ${problem.objective} $V$ and the gap $g = \max(0, ${gap})$, a test scores $\frac{100 h}{h + g}$, where $h = ${problem.halfGap}$. The time limit is 0.1 s.
`
}

export function firstUserMessage(plan: Plan, agent: string): string {
  const tests = plan.problem.sharedCase
    ? 'This problem has a single test, and your best submission counts.'
    : 'Your best provisional submission counts, and is scored on other, hidden tests.'
  const team =
    plan.agents > 1
      ? `\nYou are ${agent}, in a team of ${plan.agents} that shares one score. After each new result, tell the team with \`post TEXT\`; \`board\` shows their unread posts. Any submitted revision can be checked out.\n`
      : ''
  return `Write a C++17 program in solution.cpp. \`./check example.in out.txt\` measures an answer, and \`submit\` prints a provisional score; so does \`${FINISH}\`. ${tests} You have ${plan.budget} tokens.
${team}
${problemText(plan.problem)}`
}
