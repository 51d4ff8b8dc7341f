/** Apart from the first agents' colours, which the two replays also show. */
export const SIDE_COLOURS = ['var(--series-6)', 'var(--series-4)']
