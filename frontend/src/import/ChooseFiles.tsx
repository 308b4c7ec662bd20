import { useNavigate } from "@tanstack/react-router";
import { useRef } from "react";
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

/** Uploads files to import together with `files`. */
export function ChooseFiles({ files }: { files: string[] }) {
  const importOf = useImportOf();
  // An upload may end long after it began, when others have been added.
  const current = useRef(files);
  current.current = files;
  return (
    <Uploader
      compact={files.length > 0}
      hint={HINT}
      onUploaded={(added) => importOf([...current.current, ...added])}
    />
  );
}
