import { type CSSVariablesResolver, colorsTuple, createTheme } from "@mantine/core";

const shades = (lightestFirst: string) => colorsTuple(lightestFirst.split(" "));

// Help goes under a control, so that controls side by side line up however long their help is.
const inputWrapperOrder = ["label", "input", "error", "description"];

export const theme = createTheme({
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  primaryColor: "sea",
  primaryShade: 7,
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  black: "#17232b",
  colors: {
    sea: shades("#edf8f9 #dbf0f2 #b5e0e5 #8fd3dc #62c0cd #36a5b5 #178899 #0e7180 #0b5d6a #094a55"),
    gray: shades("#f6f8f9 #eff2f4 #e4e9ec #dbe1e5 #c5ced4 #9aa7b0 #5c6b76 #46545e #313d46 #1e282f"),
    dark: shades("#dde4e8 #bcc6cd #9ba8b2 #73828d #35424c #2b3740 #222c34 #1a232a #141b21 #0f1519"),
  },
  headings: {
    fontWeight: "600",
    sizes: {
      h1: { fontSize: "1.5rem", lineHeight: "1.3" },
      h2: { fontSize: "1.125rem", lineHeight: "1.4" },
      h3: { fontSize: "0.975rem", lineHeight: "1.4" },
      h4: { fontSize: "0.875rem", lineHeight: "1.4" },
    },
  },
  components: {
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray" } },
    Badge: { defaultProps: { variant: "light", tt: "none", fw: 500 } },
    Card: { defaultProps: { withBorder: true, padding: "lg", bg: "var(--surface)" } },
    Drawer: { defaultProps: { position: "right", closeButtonProps: { "aria-label": "Close" } } },
    InputWrapper: {
      defaultProps: { inputWrapperOrder, withAsterisk: false },
      styles: { label: { marginBottom: 4, fontWeight: 500 } },
    },
    Menu: { defaultProps: { position: "bottom-end", shadow: "md", withInitialFocusPlaceholder: false } },
    Modal: { defaultProps: { centered: true, closeButtonProps: { "aria-label": "Close" } } },
    Notification: { defaultProps: { closeButtonProps: { "aria-label": "Dismiss" } } },
    ModalTitle: { defaultProps: { fw: 600 } },
    DrawerTitle: { defaultProps: { fw: 600 } },
    Tabs: { defaultProps: { color: "var(--mantine-color-anchor)" } },
    Tooltip: { defaultProps: { openDelay: 300, events: { hover: true, focus: true, touch: false } } },
  },
});

/** Mantine's own dimmed, placeholder and error colours fall short of the contrast that WCAG AA asks for. */
export const cssVariables: CSSVariablesResolver = ({ colors }) => ({
  variables: {},
  light: {
    "--page": colors.gray[0],
    "--surface": "#ffffff",
    "--line": colors.gray[2],
    "--mantine-color-placeholder": "#68767f",
    "--mantine-color-error": "#b42318",
    "--mantine-color-red-filled": "#b42318",
    "--mantine-color-red-light-color": "#9c1d13",
    "--mantine-color-yellow-light": "#fdf6e3",
    "--mantine-color-yellow-light-color": "#7a4b00",
    "--mantine-color-green-light-color": "#17622b",
  },
  dark: {
    "--page": colors.dark[8],
    "--surface": colors.dark[7],
    "--line": colors.dark[5],
    "--mantine-color-placeholder": colors.dark[2],
    "--mantine-color-error": "#ff9a8f",
    "--mantine-color-red-filled": "#b42318",
    "--mantine-color-sea-light": "#173d46",
    "--mantine-color-sea-light-hover": "#1c4b56",
    "--mantine-color-sea-light-color": "#b5e0e5",
    "--mantine-color-gray-light": colors.dark[6],
    "--mantine-color-gray-light-hover": colors.dark[5],
    "--mantine-color-red-light": "#3d2123",
    "--mantine-color-yellow-light": "#332c1b",
    "--mantine-color-yellow-light-color": "#f2cf7e",
    "--mantine-color-green-light": "#1b3626",
  },
});
