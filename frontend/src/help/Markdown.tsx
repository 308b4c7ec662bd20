import { Typography } from "@mantine/core";
import ReactMarkdown from "react-markdown";
import rehypeSlug from "rehype-slug";
import remarkGfm from "remark-gfm";
import { TextLink } from "@/ui/links";
import classes from "./Markdown.module.css";
import { type ManualPage, PAGES, PICTURES } from "./manual";
import { followLink } from "./paths";

export function Markdown({ page }: { page: ManualPage }) {
  return (
    <Typography className={classes.prose}>
      <ReactMarkdown
        remarkPlugins={[remarkGfm]}
        rehypePlugins={[rehypeSlug]}
        components={{
          a: ({ href = "", children }) => {
            if (/^(https?:|\/)/.test(href)) {
              return (
                <a href={href} target="_blank" rel="noreferrer">
                  {children}
                </a>
              );
            }
            const target = followLink(page.path, href);
            if (!target || !PAGES.some(({ path }) => path === target.path)) return children;
            return (
              <TextLink to="/help/$" params={{ _splat: target.path }} hash={target.hash}>
                {children}
              </TextLink>
            );
          },
          // Only the manual's own pictures: the page contacts no outside address.
          img: ({ src = "", alt }) => {
            const url = PICTURES.get(followLink(page.path, src)?.path ?? "");
            return url ? <img src={url} alt={alt} /> : alt;
          },
        }}
      >
        {page.text}
      </ReactMarkdown>
    </Typography>
  );
}
