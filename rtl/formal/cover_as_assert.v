// ABC knows only bad states, so a cover becomes the assertion that it is never reached.
module \$cover (input A, input EN);
  \$assert _TECHMAP_REPLACE_ (.A(!A), .EN(EN));
endmodule
