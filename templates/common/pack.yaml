description: The layouts that all packs share. Extend it to start a pack from nothing.
