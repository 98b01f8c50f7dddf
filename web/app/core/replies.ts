// The server's replies. `npm run types` generates their shapes from its OpenAPI document, and the lint step runs that.

import type { components, paths } from "../../generated/api";

type Schemas = components["schemas"];

export type Area = Schemas["Area"];
export type ContourMap = Schemas["ContourMap"];
export type CutoutSize = Schemas["CutoutSize"];
export type Featured = Schemas["FeaturedFeature"];
export type FeatureAtPoint = Schemas["FeatureAtPoint"];
export type FeaturesAtPoint = Schemas["FeaturesAtPoint"];
export type Legend = Schemas["Legend"];
export type Load = Schemas["Load"];
export type MeasuredArea = Schemas["MeasuredArea"];
export type Mirror = Schemas["Mirror"];
export type OpeningView = Schemas["OpeningView"];
export type Overlay = Schemas["Overlay"];
export type OverlayFeature = Schemas["OverlayFeature"];
export type Place = Schemas["PlaceCollection"]["features"][number];
export type Problem = Schemas["Problem"];
export type Profiles = Schemas["Profiles"];
export type Scene = Schemas["SceneFeature"];
export type SceneRecord = Schemas["SceneRecord"];
export type Site = Schemas["Site"];
export type Statistics = Schemas["Statistics"];
export type Status = Schemas["Status"];
export type Theme = Schemas["Theme"];
export type Timeline = Schemas["Timeline"];
export type Volumes = Schemas["Volumes"];

type ApiRoute = keyof paths extends infer Path ? (Path extends `/api/${infer Name}` ? Name : never) : never;

/** A route of Terra's own JSON, without its `/api/`. The console calls its own routes another way. */
export type Route = Exclude<ApiRoute, `admin/${string}`>;

type Responses<R extends Route> = paths[`/api/${R}`]["get"]["responses"];
type Body<Response> = Response extends { content: infer Content } ? Content[Exclude<keyof Content, "text/csv">] : never;

/** What a route answers when it succeeds. A 204, for the routes that have one, is undefined. */
export type Reply<R extends Route> = Body<Responses<R>[200]> | (204 extends keyof Responses<R> ? undefined : never);
