/** Mantine's components as the router's links, with their addresses type-checked. */

import {
  Anchor,
  type AnchorProps,
  Button,
  type ButtonProps,
  Card,
  type CardProps,
  Menu,
  type MenuItemProps,
  NavLink,
  type NavLinkProps,
} from "@mantine/core";
import { createLink } from "@tanstack/react-router";

export const TextLink = createLink((props: AnchorProps) => <Anchor inherit {...props} />);
export const ButtonLink = createLink((props: ButtonProps) => <Button component="a" {...props} />);
export const CardLink = createLink((props: CardProps) => <Card component="a" {...props} />);
export const MenuLink = createLink((props: MenuItemProps) => <Menu.Item component="a" {...props} />);
export const SideLink = createLink((props: NavLinkProps) => <NavLink bdrs="md" {...props} />);
