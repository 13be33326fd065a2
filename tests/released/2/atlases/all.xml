<?xml version="1.0" encoding="UTF-8"?>
<TextureAtlas imagePath="all.png">
  <SubTexture name="blank" x="64" y="21" width="1" height="1" frameX="0" frameY="0" frameWidth="5" frameHeight="4"/>
  <SubTexture name="hero" x="64" y="11" width="10" height="6" frameX="-2" frameY="-1" frameWidth="16" frameHeight="12" pivotX="8" pivotY="12"/>
  <SubTexture name="rat_0000" x="0" y="0" width="24" height="13" frameX="0" frameY="-2" frameWidth="28" frameHeight="16" pivotX="7" pivotY="12"/>
  <SubTexture name="rat_0001" x="26" y="0" width="24" height="13" frameX="0" frameY="-2" frameWidth="28" frameHeight="16" pivotX="7" pivotY="12"/>
  <SubTexture name="rat_0002" x="0" y="15" width="24" height="13" frameX="0" frameY="-2" frameWidth="28" frameHeight="16" pivotX="7" pivotY="12"/>
  <SubTexture name="rat_0003" x="26" y="15" width="24" height="13" frameX="0" frameY="-2" frameWidth="28" frameHeight="16" pivotX="7" pivotY="12"/>
  <SubTexture name="twin" x="64" y="11" width="10" height="6" frameX="-2" frameY="-1" frameWidth="16" frameHeight="12"/>
  <SubTexture name="ui/panel" x="52" y="11" width="10" height="11"/>
  <SubTexture name="wide" x="52" y="0" width="26" height="9" frameX="-1" frameY="-2" frameWidth="31" frameHeight="18"/>
</TextureAtlas>
