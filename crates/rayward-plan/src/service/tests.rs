mod children;
mod incremental;
mod properties;
mod rollout;
mod world;
