import "swagger-ui-dist/swagger-ui.css";
import "./ApiPage.css";

import { Card, useComputedColorScheme } from "@mantine/core";
import { useEffect } from "react";
import SwaggerUI from "swagger-ui-dist/swagger-ui-es-bundle.js";
import { TextLink } from "@/ui/links";
import { Page } from "@/ui/Page";

/** Swagger UI leaves these controls without a name for screen readers. */
const LABELS = { ".body-param__text": "Request body", ".examples-select-element": "Example" };

function mount(domNode: HTMLDivElement | null) {
  if (!domNode) return;
  SwaggerUI({
    domNode,
    url: "/openapi.json",
    // Its default sends the document's address to an outside service.
    validatorUrl: null,
    tryItOutEnabled: true,
    // Colouring is slow on a whole result, and some of its colours are too faint.
    syntaxHighlight: false,
    defaultModelsExpandDepth: 0,
  });
  const observer = new MutationObserver(() => {
    for (const [selector, label] of Object.entries(LABELS)) {
      for (const control of domNode.querySelectorAll(selector)) control.setAttribute("aria-label", label);
    }
  });
  observer.observe(domNode, { childList: true, subtree: true });
  return () => observer.disconnect();
}

export function ApiPage() {
  const dark = useComputedColorScheme() === "dark";
  useEffect(() => {
    document.documentElement.classList.toggle("dark-mode", dark);
    return () => document.documentElement.classList.remove("dark-mode");
  }, [dark]);
  return (
    <Page
      title="API reference"
      parents={
        <TextLink to="/help/$" params={{ _splat: "" }}>
          Help
        </TextLink>
      }
      description="While you are signed in, a request that you execute here acts as you, on your real projects."
    >
      <Card ref={mount} className="api-reference" px={0} />
    </Page>
  );
}
