import { notifications } from "@mantine/notifications";
import { useNavigate, useRouter } from "@tanstack/react-router";
import { Uploader } from "@/files/Uploader";
import { useProject } from "@/projects/project";

const HINT =
  "A clinical table, and an expression matrix if you have one: CSV, Excel, SPSS, Stata, SAS, Parquet, or exports from GEO, TCGA, cBioPortal and REDCap. You see how they were read before anything is imported.";

/** Goes to the import of these files. They stand in the address, so a reload loses no upload. */
export function useImportOf() {
  const navigate = useNavigate();
  const { params } = useProject();
  return (files: string[]) =>
    navigate({ to: "/projects/$projectId/import", params, search: { files }, resetScroll: false });
}

/** Uploads files, and adds them to the import. */
export function ChooseFiles({ compact }: { compact?: boolean }) {
  const router = useRouter();
  const { id } = useProject();
  const importOf = useImportOf();

  // An upload may end long after it began: others have been added by then, or the user has gone elsewhere.
  function add(added: string[]) {
    const { pathname, search } = router.state.location;
    if (pathname.replace(/\/(import)?$/, "") === `/projects/${id}`)
      importOf([...(search.files ?? []), ...added]);
    else notifications.show({ message: "Your upload is done. Choose it under “Import a cohort”." });
  }
  return <Uploader compact={compact} hint={HINT} onUploaded={add} />;
}
