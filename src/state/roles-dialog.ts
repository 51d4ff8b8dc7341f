import { create } from 'zustand'

/** Several views offer the dialog, and the shell shows it. */
export const useIsAssigningRoles = create<boolean>(() => false)

export function showRolesDialog(): void {
  useIsAssigningRoles.setState(true)
}
