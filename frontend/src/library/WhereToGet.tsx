import { Anchor, Code, Stack, Text } from "@mantine/core";
import { Uploader } from "@/files/Uploader";
import type { LibraryKind } from "./files";

interface Publisher {
  file: string;
  name: string;
  address: string;
  other?: string;
}

const PUBLISHERS: Record<LibraryKind, Publisher> = {
  gene_ontology: {
    file: "go-basic.obo",
    name: "the Gene Ontology Consortium",
    address: "https://geneontology.org/docs/download-ontology/",
  },
  annotations: {
    file: "goa_human.gaf.gz",
    other: "the GAF file of your species",
    name: "the Gene Ontology Consortium",
    address: "https://geneontology.org/docs/download-go-annotations/",
  },
  disease_ontology: {
    file: "doid.obo",
    name: "the Disease Ontology",
    address: "https://disease-ontology.org/downloads/",
  },
  gene_sets: {
    file: "ReactomePathways.gmt.zip",
    other: "any GMT file with gene symbols",
    name: "Reactome",
    address: "https://reactome.org/download-data",
  },
};

/** Outlive fetches nothing itself, so it says which file to get, and takes it. */
export function WhereToGet({ kind }: { kind: LibraryKind }) {
  const { file, other, name, address } = PUBLISHERS[kind];
  return (
    <Stack gap="xs">
      <Text size="sm">
        Get <Code>{file}</Code> from{" "}
        <Anchor inherit underline="always" href={address} target="_blank" rel="noreferrer">
          {name}
        </Anchor>
        {other && `, or ${other}`}, and upload it under its own name. An administrator can install it for
        everyone with <Code>outlive library add</Code>.
      </Text>
      <Uploader compact />
    </Stack>
  );
}
