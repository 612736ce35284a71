// Package connect groups what speaks Spark Connect, the protocol between a
// program and a Spark cluster. It has no code of its own:
//
//   - wire has the protocol's messages.
//   - translate turns syntax trees and Go values into messages, and messages into types and batches.
//   - client carries messages to a server over gRPC, and knows nothing of what they mean.
//
// Package cluster joins the three into the engine's backend. It is not offered to users and may change.
package connect
