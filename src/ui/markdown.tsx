import 'katex/dist/katex.min.css'
import type { ReactNode } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import rehypeKatex from 'rehype-katex'
import remarkGfm from 'remark-gfm'
import remarkMath from 'remark-math'

const COMPONENTS: Components = {
  // Nothing in a dataset is fetched.
  img: ({ alt, src }) => <span className="muted">[image: {[alt, src].filter(Boolean).join(', ')}]</span>,
  a: ({ href, children }) => (
    <a href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  ),
}

const CODE_OR_LATEX_MATHS = /(```[^]*?```|`[^`\n]*`)|\\\((.+?)\\\)|\\\[([^]+?)\\\]/g

/** HTML in the text stays text. */
export default function Markdown({ text }: { text: string }): ReactNode {
  const withDollars = text.replace(
    CODE_OR_LATEX_MATHS,
    (_, code, inline, display) => code ?? (inline ? `$${inline}$` : `\n$$\n${display}\n$$\n`),
  )
  return (
    <div className="markdown">
      <ReactMarkdown
        components={COMPONENTS}
        remarkPlugins={[remarkGfm, remarkMath]}
        rehypePlugins={[[rehypeKatex, { strict: false, maxSize: 20 }]]}
      >
        {withDollars}
      </ReactMarkdown>
    </div>
  )
}
