export declare function verifySignature(signature: Uint8Array, message: Uint8Array, publicKey: Uint8Array): boolean;
/** Whether it is the canonical encoding of a point of prime order, as every generated key is. */
export declare function isSoundKey(publicKey: Uint8Array): boolean;
/** The raw key in a PEM file. A private key is refused unparsed. */
export declare function parsePublicKey(pem: Uint8Array, name: string): Uint8Array;
