import { expect, test } from 'vitest'
import { Budget } from './budget.ts'

test('lets small takers in together, and a large one in alone', async () => {
  const budget = new Budget(10)
  const [first, second] = [await budget.take(4), await budget.take(6)]
  const entered = []
  const large = budget.take(25).then((giveBack) => (entered.push('large'), giveBack))
  const late = budget.take(1).then(() => entered.push('late'))
  first()
  await new Promise((resolve) => setTimeout(resolve))
  expect(entered).toEqual([])
  second()
  const giveBack = await large
  expect(entered).toEqual(['large'])
  giveBack()
  await late
  expect(entered).toEqual(['large', 'late'])
})
