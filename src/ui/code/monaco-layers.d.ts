// Monaco's inner modules have no types. They are imported only to be evaluated.
declare module 'monaco-editor/*.js'
