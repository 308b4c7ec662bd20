import { AppShell, Burger } from "@mantine/core";
import { useDisclosure, useMediaQuery } from "@mantine/hooks";
import { ModalsProvider } from "@mantine/modals";
import { Outlet, useParams, useRouter } from "@tanstack/react-router";
import { useEffect, useRef } from "react";
import { Header } from "./Header";
import { ProjectNav } from "./ProjectNav";

const SURFACE = { bg: "var(--surface)", style: { borderColor: "var(--line)" } };

export function Shell() {
  const { projectId } = useParams({ strict: false });
  const [opened, { toggle, close }] = useDisclosure();
  const narrow = useMediaQuery("(max-width: 61.99em)");
  const router = useRouter();
  const main = useRef<HTMLElement>(null);
  // After a link, the keyboard and a screen reader go on from the top of the new page.
  useEffect(
    () =>
      router.subscribe("onResolved", ({ fromLocation, pathChanged }) => {
        if (fromLocation && pathChanged) main.current?.focus({ preventScroll: true });
      }),
    [router],
  );
  return (
    <ModalsProvider>
      <a href="#main" className="skip-link">
        Skip to the content
      </a>
      <AppShell
        padding="lg"
        transitionDuration={0}
        header={{ height: 56 }}
        navbar={projectId ? { width: 208, breakpoint: "md", collapsed: { mobile: !opened } } : undefined}
      >
        <AppShell.Header {...SURFACE}>
          <Header>
            {projectId && (
              <Burger size="sm" hiddenFrom="md" aria-label="Project menu" opened={opened} onClick={toggle} />
            )}
          </Header>
        </AppShell.Header>
        {projectId && (
          <AppShell.Navbar {...SURFACE} aria-label="Project" inert={narrow && !opened} onClick={close}>
            <ProjectNav projectId={projectId} />
          </AppShell.Navbar>
        )}
        <AppShell.Main ref={main} id="main" tabIndex={-1} style={{ outline: "none" }}>
          <Outlet />
        </AppShell.Main>
      </AppShell>
    </ModalsProvider>
  );
}
