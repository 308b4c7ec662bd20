import { api, type Schemas } from "@/api/client";
import { FIXED } from "@/api/queryClient";

export type Analysis = Schemas["AnalysisInfo"];

export const useAnalyses = () => api.useQuery("get", "/analyses", {}, { ...FIXED, gcTime: Infinity });

export const useAnalysis = (name: string) => useAnalyses().data?.find((analysis) => analysis.name === name);
