import { binPacking } from './bin-packing.ts'
import { flowShop } from './flow-shop.ts'
import { independentSet } from './independent-set.ts'
import { maxCut } from './max-cut.ts'
import type { Problem } from './problem.ts'
import { setCover } from './set-cover.ts'
import { tour } from './tour.ts'

export const PROBLEMS: Problem[] = [maxCut, tour, binPacking, setCover, independentSet, flowShop]
