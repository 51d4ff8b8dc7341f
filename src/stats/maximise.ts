import { dot } from './linear.ts'

const NUDGE = 1e-4
const MOST_ITERATIONS = 60
const LONGEST_STEP = 1
const ENOUGH_GAIN = 1e-4

/** BFGS with forward differences, for a few parameters of about unit size. */
export function maximise(objective: (point: number[]) => number, start: number[], onStep?: () => void): number[] {
  const gradientAt = (point: number[], value: number): number[] =>
    point.map((x, index) => (objective(point.with(index, x + NUDGE)) - value) / NUDGE)
  let point = start
  let value = objective(point)
  let gradient = gradientAt(point, value)
  let inverse = start.map((_, row) => start.map((_x, column): number => (row === column ? 0.01 : 0)))

  for (let iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
    const direction = inverse.map((row) => dot(row, gradient))
    let length = Math.min(1, LONGEST_STEP / Math.hypot(...direction))
    let [next, nextValue] = [point, -Infinity]
    for (; length > 1e-4 && !(nextValue > value); length /= 3) {
      next = point.map((x, index) => x + length * direction[index]!)
      nextValue = objective(next)
    }
    if (!(nextValue > value)) break
    if (nextValue - value < ENOUGH_GAIN) return next

    const nextGradient = gradientAt(next, nextValue)
    const moved = next.map((x, index) => x - point[index]!)
    const turned = gradient.map((x, index) => x - nextGradient[index]!)
    const curvature = dot(moved, turned)
    if (curvature > 0) {
      const mapped = inverse.map((row) => dot(row, turned))
      const gain = (1 + dot(turned, mapped) / curvature) / curvature
      inverse = inverse.map((row, i) =>
        row.map(
          (x, j) => x + gain * moved[i]! * moved[j]! - (mapped[i]! * moved[j]! + moved[i]! * mapped[j]!) / curvature,
        ),
      )
    }
    ;[point, value, gradient] = [next, nextValue, nextGradient]
    onStep?.()
  }
  return point
}
