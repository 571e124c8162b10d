mod children;
mod incremental;
mod properties;
mod recovery;
mod rollout;
mod world;
