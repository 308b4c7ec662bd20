/** The address of every page. */

import {
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent,
  notFound,
  redirect,
} from "@tanstack/react-router";
import type { FunctionComponent } from "react";
import { AccountPage } from "./accounts/AccountPage";
import { RegisterPage } from "./accounts/RegisterPage";
import { ResetPage } from "./accounts/ResetPage";
import { SignInPage } from "./accounts/SignInPage";
import { accountQuery } from "./accounts/session";
import { AdminPage } from "./admin/AdminPage";
import { AnalysisPage } from "./analyses/AnalysisPage";
import { CataloguePage } from "./analyses/CataloguePage";
import type { Preset } from "./analyses/presets";
import { hasStatus } from "./api/errors";
import { queryClient, session } from "./api/queryClient";
import { AuditPage } from "./audit/AuditPage";
import { CohortPage } from "./cohorts/CohortPage";
import { FilesPage } from "./files/FilesPage";
import { ImportPage } from "./import/ImportPage";
import { CalculatorPage } from "./models/CalculatorPage";
import { ModelPage } from "./models/ModelPage";
import { ModelsPage } from "./models/ModelsPage";
import { ExplorerPage } from "./patterns/ExplorerPage";
import { OverviewPage } from "./projects/OverviewPage";
import { ProjectsPage } from "./projects/ProjectsPage";
import { projectQuery, useProject } from "./projects/project";
import { ResultPage } from "./results/ResultPage";
import { SharingPage } from "./sharing/SharingPage";
import { Crashed, NotAllowed, NotFound } from "./shell/dead-ends";
import { Shell } from "./shell/Shell";
import { TasksPage } from "./tasks/TasksPage";
import { WorkflowsPage } from "./workflows/WorkflowsPage";

type Search = Record<string, unknown>;

const text = (value: unknown) => (value === undefined ? undefined : String(value));
const list = (value: unknown) => (Array.isArray(value) ? value : undefined);
const withTab = ({ tab }: Search): { tab?: string } => ({ tab: text(tab) });
const withPreset = ({ cohort, model, task, from, steps }: Search): Preset => ({
  cohort: text(cohort),
  model: text(model),
  task: text(task),
  from: text(from),
  steps: list(steps),
});

const forEditors = (Page: FunctionComponent) => () =>
  useProject().canEdit ? <Page /> : <NotAllowed needs="editors" />;
const forOwners = (Page: FunctionComponent) => () =>
  useProject().isOwner ? <Page /> : <NotAllowed needs="owners" />;

const root = createRootRoute({ component: Shell });
const open = { getParentRoute: () => root };

const account = createRoute({
  ...open,
  id: "_account",
  beforeLoad: async ({ location: { href } }) => {
    if (await queryClient.ensureQueryData(accountQuery)) return;
    throw redirect({ to: "/sign-in", search: { next: href === "/" ? undefined : href } });
  },
});
const signedIn = { getParentRoute: () => account };

const project = createRoute({
  ...signedIn,
  path: "projects/$projectId",
  loader: ({ params }) =>
    queryClient.ensureQueryData(projectQuery(params.projectId)).catch((error) => {
      throw hasStatus(error, 404) ? notFound({ routeId: root.id }) : error;
    }),
});
const inProject = { getParentRoute: () => project };

const routeTree = root.addChildren([
  createRoute({
    ...open,
    path: "sign-in",
    component: SignInPage,
    validateSearch: ({ next }: Search): { next?: string } => ({ next: text(next) }),
  }),
  createRoute({ ...open, path: "register", component: RegisterPage }),
  createRoute({ ...open, path: "reset", component: ResetPage }),
  createRoute({
    ...open,
    path: "help/$",
    component: lazyRouteComponent(() => import("./help/HelpPage"), "HelpPage"),
  }),
  createRoute({
    ...open,
    path: "api-reference",
    component: lazyRouteComponent(() => import("./help/ApiPage"), "ApiPage"),
  }),
  account.addChildren([
    createRoute({ ...signedIn, path: "/", component: ProjectsPage }),
    createRoute({ ...signedIn, path: "account", component: AccountPage }),
    createRoute({ ...signedIn, path: "admin", component: AdminPage }),
    project.addChildren([
      createRoute({ ...inProject, path: "/", component: OverviewPage }),
      createRoute({
        ...inProject,
        path: "import",
        component: forEditors(ImportPage),
        validateSearch: ({ files }: Search): { files?: string[] } => ({ files: list(files)?.map(String) }),
      }),
      createRoute({
        ...inProject,
        path: "cohorts/$cohortId",
        component: CohortPage,
        validateSearch: withTab,
      }),
      createRoute({
        ...inProject,
        path: "analyses",
        component: forEditors(CataloguePage),
        validateSearch: withPreset,
      }),
      createRoute({
        ...inProject,
        path: "analyses/$analysis",
        component: forEditors(AnalysisPage),
        validateSearch: withPreset,
      }),
      createRoute({ ...inProject, path: "results", component: TasksPage }),
      createRoute({ ...inProject, path: "results/$taskId", component: ResultPage, validateSearch: withTab }),
      createRoute({ ...inProject, path: "results/$taskId/explorer", component: ExplorerPage }),
      createRoute({ ...inProject, path: "models", component: ModelsPage }),
      createRoute({ ...inProject, path: "models/$modelId", component: ModelPage }),
      createRoute({ ...inProject, path: "models/$modelId/calculator", component: CalculatorPage }),
      createRoute({ ...inProject, path: "workflows", component: WorkflowsPage }),
      createRoute({
        ...inProject,
        path: "workflows/$workflowId",
        component: lazyRouteComponent(() => import("./workflows/EditorPage"), "EditorPage"),
      }),
      createRoute({ ...inProject, path: "files", component: FilesPage }),
      createRoute({ ...inProject, path: "sharing", component: SharingPage }),
      createRoute({ ...inProject, path: "audit", component: forOwners(AuditPage) }),
    ]),
  ]),
]);

export const router = createRouter({
  routeTree,
  defaultNotFoundComponent: NotFound,
  defaultErrorComponent: Crashed,
  // Nothing that was typed or chosen for one project, cohort or result may carry over to another.
  defaultRemountDeps: ({ routeId, params }) => (routeId === root.id ? undefined : params),
});

// Loading afresh leaves nothing of the account in memory, and leads through signing in back to this page.
session.addEventListener("expired", () => {
  if (router.state.matches.some(({ routeId }) => routeId === account.id)) window.location.reload();
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
