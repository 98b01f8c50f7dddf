// Deliveries: the files that are uploaded together, until they are published.

import type { components } from "../../../generated/api";
import { adminUrl, read, send } from "./call";

type Schemas = components["schemas"];

export type Delivery = Schemas["Delivery"];
export type ListedDelivery = Schemas["DeliverySummary"];
export type UploadedFile = Delivery["files"][number];
export type Uploads = Schemas["DeliveryList"];

const pathOf = (id: string): string => `deliveries/${encodeURIComponent(id)}`;

export const readUploads = (signal?: AbortSignal): Promise<Uploads> => read("uploads", {}, signal);
export const createDelivery = (): Promise<Delivery> => send("POST", "deliveries");
export const readDelivery = (id: string, signal?: AbortSignal): Promise<Delivery> => read(pathOf(id), {}, signal);
export const discardDelivery = (id: string): Promise<void> => send("DELETE", pathOf(id));
export const discardFile = (file: UploadedFile): Promise<void> => send("DELETE", `uploads/${file.id}`);

/** For tus. */
export const uploadsUrl = (): string => adminUrl("uploads");
export const fileUrl = (file: UploadedFile): string => adminUrl(`uploads/${file.id}`);

export const thumbnailUrl = (delivery: string, name: string): string =>
  adminUrl(`${pathOf(delivery)}/thumbnails/${name}`);

export const isWhole = (file: UploadedFile): boolean => file.received_bytes === file.bytes;
