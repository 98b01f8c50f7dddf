//! Reads scenes, plans a load and cuts it into tiles.
