//! The product as its users meet it: through the command line and the library's public face.

mod arena;
mod bad_input;
mod bank;
mod checkers;
mod chess_text;
mod circuits;
mod cloud_chess;
mod common;
mod comparing;
mod compiling;
mod decode;
mod eigen_chess;
mod engine;
mod every_game;
mod hidden_chess;
mod http;
mod lessons;
mod manual;
mod measuring;
mod paired_chess;
mod programs;
mod records;
mod serve;
mod split_chess;
mod stockfish;
mod terminal;
