import {
  ActionIcon,
  Button,
  Group,
  Menu,
  Tooltip,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { ChevronDown, CircleHelp, LogOut, Moon, ShieldCheck, Sun, UserRound } from "lucide-react";
import type { ReactNode } from "react";
import { signOut, useAccount } from "@/accounts/session";
import { ButtonLink, MenuLink, TextLink } from "@/ui/links";
import { Logo } from "./Logo";

const QUIET = { variant: "subtle", color: "gray", size: "compact-md", fz: "sm", fw: 500 };

export function Header({ children }: { children?: ReactNode }) {
  return (
    <Group h="100%" px="md" gap="sm" wrap="nowrap">
      {children}
      <TextLink to="/" underline="never" mr="auto">
        <Logo />
      </TextLink>
      <ButtonLink {...QUIET} leftSection={<CircleHelp />} to="/help/$" params={{ _splat: "" }}>
        Help
      </ButtonLink>
      <SchemeToggle />
      <AccountMenu />
    </Group>
  );
}

function SchemeToggle() {
  const dark = useComputedColorScheme() === "dark";
  const { setColorScheme } = useMantineColorScheme();
  const label = dark ? "Switch to light" : "Switch to dark";
  return (
    <Tooltip label={label}>
      <ActionIcon size={30} aria-label={label} onClick={() => setColorScheme(dark ? "light" : "dark")}>
        {dark ? <Sun /> : <Moon />}
      </ActionIcon>
    </Tooltip>
  );
}

function AccountMenu() {
  const account = useAccount();
  const leave = useMutation({ mutationFn: signOut, meta: { readOnly: true } });
  if (!account) return null;
  return (
    <Menu width={200}>
      <Menu.Target>
        <Button {...QUIET} maw={260} rightSection={<ChevronDown />}>
          {account.email}
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <MenuLink leftSection={<UserRound />} to="/account">
          Account
        </MenuLink>
        {account.is_admin && (
          <MenuLink leftSection={<ShieldCheck />} to="/admin">
            Administration
          </MenuLink>
        )}
        <Menu.Item leftSection={<LogOut />} onClick={() => leave.mutate()}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
