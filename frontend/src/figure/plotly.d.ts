declare module "plotly.js-cartesian-dist-min" {
  export interface PlotElement extends HTMLElement {
    /** Both are gone once the plot has been purged. */
    on?(event: string, handler: (detail: Record<string, unknown>) => void): void;
    removeAllListeners?(event: string): void;
  }
  const Plotly: {
    react(element: HTMLElement, data: unknown[], layout: object, config: object): Promise<PlotElement>;
    purge(element: HTMLElement): void;
  };
  export default Plotly;
}
