import type { Virtualizer } from '@tanstack/react-virtual'
import { useEffect, useEffectEvent, useLayoutEffect, useRef, type RefObject } from 'react'

interface Options {
  /** The current item. */
  index: number
  /** When this changes to anything but undefined, the list goes to the current item. */
  seek: unknown
  onRead(index: number): void
}

/** An item is being read once its top is within this of the list's. */
const READING_LINE_PX = 80
const HAND_EVENTS = ['wheel', 'touchstart', 'pointerdown', 'focusin']
const SCROLL_KEYS = ['ArrowUp', 'ArrowDown', 'PageUp', 'PageDown']

/**
 * Ties a virtual list's scroll position to its current item, both ways. Heights are guesses until the items arrive
 * from the worker, so a sought item is held at the top while they settle, until the reader takes over.
 */
export function useScrollLink(
  scroller: RefObject<HTMLDivElement | null>,
  virtualizer: Virtualizer<HTMLDivElement, Element>,
  { index, seek, onRead }: Options,
): void {
  const isHeld = useRef(false)
  const isMovedByHand = useRef(false)
  const heldHeight = useRef(0)
  const heldTop = useRef(0)

  useLayoutEffect(() => {
    isHeld.current = seek !== undefined
    if (isHeld.current) isMovedByHand.current = false
  }, [seek])

  useLayoutEffect(() => {
    const element = scroller.current
    const item = virtualizer.measurementsCache[index]
    if (!element || !item || !isHeld.current) return
    element.scrollTop = item.start
    heldTop.current = element.scrollTop
    heldHeight.current = element.scrollHeight
  })

  const onScroll = useEffectEvent(() => {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current!
    // A move that no change of height explains came from outside, as from dragging the scrollbar in some browsers.
    const isPushed = scrollHeight === heldHeight.current && Math.abs(scrollTop - heldTop.current) > clientHeight
    if (isHeld.current && isPushed) release(true)
    if (isHeld.current || !isMovedByHand.current) return
    // Over the last screenful the line slides down, or the last turns could never be reached.
    const remaining = scrollHeight - clientHeight - scrollTop
    const slide = Math.max(0, 1 - remaining / Math.min(clientHeight, scrollHeight - clientHeight))
    const line = scrollTop + Math.min(scrollTop, READING_LINE_PX) + slide * (clientHeight - READING_LINE_PX - 2)
    const read = virtualizer.getVirtualItemForOffset(line)?.index
    if (read !== undefined && read !== index) onRead(read)
  })

  function release(isScrolling: boolean): void {
    isHeld.current = false
    isMovedByHand.current = isScrolling
  }

  useEffect(() => {
    const element = scroller.current
    const listening = new AbortController()
    // In the capture phase, so that this sees a scroll before the list renders and puts it back.
    const options = { signal: listening.signal, passive: true, capture: true }
    element?.addEventListener('scroll', ({ target }) => target === element && onScroll(), options)
    element?.addEventListener('keydown', ({ key }) => SCROLL_KEYS.includes(key) && release(true), options)
    for (const type of HAND_EVENTS) {
      // A press on a turn picks that turn; a press on the list itself is on its scrollbar.
      const isScrolling = (target: EventTarget | null): boolean =>
        type === 'wheel' || type === 'touchstart' || target === element
      element?.addEventListener(type, ({ target }) => release(isScrolling(target)), options)
    }
    return () => listening.abort()
  }, [scroller])
}
