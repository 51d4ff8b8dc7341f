import { choicesOf, SINGLE_COLUMN_ROLES, type Column, type RoleChoices, type Roles } from '../table/table.ts'

interface Claimant {
  roles: Roles
  columns: Column[]
}

/**
 * The roles of several files as one table. A role takes the first file's name for it; a file that calls it something
 * else gets an alias. A run is named by every column that names one in any file.
 */
export function mergeRoles(files: Claimant[]): { choices: RoleChoices; aliases: [string, string][][] } {
  const has = ({ columns }: Claimant, name: string | undefined): boolean =>
    columns.some((column) => column.name.toLowerCase() === name?.toLowerCase())
  const choices: RoleChoices = {
    ...choicesOf({ group: files.find(({ roles }) => roles.group)?.roles.group }),
    run: [...new Set(files.flatMap(({ roles }) => roles.run ?? []))],
  }
  const aliases = files.map(() => new Map<string, string>())
  for (const role of SINGLE_COLUMN_ROLES) {
    const name = files.find((file) => has(file, file.roles[role]))?.roles[role]
    if (name === undefined) continue
    choices[role] = [name]
    files.forEach((file, index) => {
      const own = file.roles[role]
      if (has(file, own) && !has(file, name) && !aliases[index]!.has(name)) aliases[index]!.set(name, own!)
    })
  }
  return { choices, aliases: aliases.map((own) => [...own]) }
}

/** Later choices overrule earlier ones, unless they name only columns that the table lacks. */
export function resolveRoles(columns: Column[], ...layers: RoleChoices[]): Roles {
  const names = new Map(columns.map(({ name }) => [name.toLowerCase(), name]))
  const roles = new Map<string, string | string[]>()
  for (const [role, wanted] of layers.flatMap((choices) => Object.entries(choices))) {
    const present = wanted.flatMap((name) => names.get(name.toLowerCase()) ?? [])
    if (present.length > 0) roles.set(role, role === 'run' || role === 'group' ? present : present[0]!)
    else if (wanted.length === 0) roles.delete(role)
  }
  return Object.fromEntries(roles)
}
